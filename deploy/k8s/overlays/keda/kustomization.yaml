# Production, with the workers scaled by the depth of their queues. Needs KEDA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: pagequilt
resources:
  - ../production
  - scaling.yaml

patches:
  # KEDA makes an autoscaler of its own for each of these.
  - target: { kind: HorizontalPodAutoscaler, name: fetcher|renderer|segmenter|trainer }
    patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: { name: any }
