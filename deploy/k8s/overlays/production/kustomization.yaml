# On your own RabbitMQ and MongoDB, whose URLs are in the Secret `pagequilt`.
# Replace each example.com.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: pagequilt
resources:
  - ../../base

images:
  - { name: pagequilt, newName: example.com/pagequilt, newTag: 0.1.0 }
  - { name: pagequilt-browser, newName: example.com/pagequilt-browser, newTag: 0.1.0 }

configMapGenerator:
  - name: pagequilt
    behavior: merge
    literals:
      - PAGEQUILT_PUBLIC_URL=https://quilt.example.com
      - PAGEQUILT_CONTACT=operator@example.com
      # Narrow this to the addresses of your Ingress controller.
      - PAGEQUILT_TRUSTED_PROXIES=10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16

patches:
  - target: { kind: Ingress }
    patch: |
      - { op: replace, path: /spec/rules/0/host, value: quilt.example.com }
      - { op: replace, path: /spec/tls/0/hosts/0, value: quilt.example.com }
