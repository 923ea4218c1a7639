apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - composer.yaml
  - crawler.yaml
  - fetcher.yaml
  - renderer.yaml
  - segmenter.yaml
  - trainer.yaml
  - ingress.yaml
  - network-policies.yaml

patches:
  - path: every-deployment.yaml
    target: { kind: Deployment }

labels:
  - pairs: { app.kubernetes.io/name: pagequilt }
    includeSelectors: true

configMapGenerator:
  - name: pagequilt
    literals:
      - PAGEQUILT_HOST=0.0.0.0
      - PAGEQUILT_PORT=8080
      - PAGEQUILT_PROBE_PORT=9100
      - PAGEQUILT_DRAIN_SECONDS=25
