# What a controller is about to write.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: lab
  namespace: lab
spec:
  apiServerFixedIP: 192.0.2.9
  apiServerPort: 6443
