apiVersion: apps/v1
kind: Deployment
metadata:
  name: composer
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: composer }
  template:
    metadata:
      labels: { app.kubernetes.io/component: composer }
    spec:
      containers:
        - name: pagequilt
          image: pagequilt
          args: [run, composer]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 4608Mi }
          env:
            - name: PAGEQUILT_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: pagequilt-key, key: PAGEQUILT_SECRET_KEY }
          ports:
            - { name: http, containerPort: 8080 }
          # Gives the Ingress time to stop sending requests before the port closes.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: composer
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: composer }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: composer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: composer }
