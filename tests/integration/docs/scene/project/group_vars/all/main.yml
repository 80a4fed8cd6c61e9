job_id: job-17
new_password: made-up-drawn
shop_image: sandbox.invalid/busybox:1
