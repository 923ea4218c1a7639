apiVersion: v1
kind: Service
metadata:
  name: composer
spec:
  selector: { app.kubernetes.io/component: composer }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: pagequilt
  # For ingress-nginx, which otherwise refuses an import over 1 MB and holds live updates back.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 64m
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
spec:
  tls:
    - hosts: [quilt.example.com]
      secretName: pagequilt-tls
  rules:
    - host: quilt.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: composer
                port: { name: http }
