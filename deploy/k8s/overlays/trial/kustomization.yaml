# For a first look: one replica of everything, RabbitMQ and MongoDB included, and no Ingress.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: pagequilt
resources:
  - ../../base
  - mongodb.yaml
  - rabbitmq.yaml

# With a tag, a node uses the image that was loaded into it and does not try to pull one.
images:
  - { name: pagequilt, newTag: trial }
  - { name: pagequilt-browser, newTag: trial }

patches:
  - target: { kind: Ingress|HorizontalPodAutoscaler }
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: { name: any }
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 100m }
