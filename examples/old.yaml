# kubectl get openstackcluster lab -o yaml --show-managed-fields
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  creationTimestamp: 2026-12-25T13:43:11Z
  generation: 1
  managedFields:
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:externalNetwork:
            .: {}
            f:filter:
              .: {}
              f:name: {}
          f:identityRef:
            .: {}
            f:cloudName: {}
            f:name: {}
          f:managedSubnets: {}
      manager: kubectl-create
      operation: Update
      time: 2026-12-25T13:43:11Z
  name: lab
  namespace: lab
  resourceVersion: "222"
  uid: c0491a15-17b4-4699-aa0d-59002b6932ac
spec:
  externalNetwork:
    filter:
      name: public
  identityRef:
    cloudName: lab
    name: cloud-credentials
  managedSubnets:
    - cidr: 192.0.2.0/24
