#!/bin/sh
# Process 1 of the node. Every mount, link and address here is private to its namespaces.
# Usage: node_init.sh API_PORT KUBELET_PORT, in the node's folder.
set -eu
PATH=$PWD/bin:$PWD/socat/bin:$PATH
address=10.244.255.1

for folder in /var/lib /var/log; do
  mkdir -p "state$folder"
  mount --bind "state$folder" $folder
done
mount -t tmpfs tmpfs /run
mount --make-rshared /
busybox ip link set lo up
busybox ip addr add $address/32 dev lo

# Sockets in the folder are the only way in and out of this network.
socat "TCP-LISTEN:$1,bind=127.0.0.1,fork,reuseaddr,nodelay" UNIX:api.sock &
socat UNIX-LISTEN:kubelet.sock,fork "TCP:127.0.0.1:$2,nodelay" &

containerd --config containerd.toml &
containerd=$!
until [ -S /run/containerd/containerd.sock ]; do
  kill -0 $containerd
  sleep 0.1
done
ctr --namespace k8s.io images import image.tar
kubelet --config=kubelet.json --kubeconfig=components.kubeconfig --hostname-override=localhost --node-ip=$address
