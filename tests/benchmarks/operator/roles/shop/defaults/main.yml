---
shop_parts:
  web: {port: 8080, replicas: 2}
  cart: {port: 8081}
  search: {port: 8082, size: large}
  mail: {port: 8083}
  stock: {port: 8084, replicas: 3}
  billing: {port: 8085, size: large}
shop_sizes:
  small: {cpu: 100m, memory: 128Mi}
  large: {cpu: 500m, memory: 1Gi}
shop_ready: []
