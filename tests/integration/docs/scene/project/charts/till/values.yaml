greeting: Hello
currency: none
replicas: 1
