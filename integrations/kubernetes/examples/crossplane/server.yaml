apiVersion: platform.example.org/v1alpha1
kind: Server
metadata:
  name: cache
  namespace: shop
spec:
  size: small
