apiVersion: apps/v1
kind: Deployment
metadata:
  name: fetcher
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: fetcher }
  template:
    metadata:
      labels: { app.kubernetes.io/component: fetcher }
    spec:
      containers:
        - name: pagequilt
          image: pagequilt
          args: [run, fetcher]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 4608Mi }
          env:
            - { name: PAGEQUILT_LANES, value: http }
            - name: PAGEQUILT_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: pagequilt-key, key: PAGEQUILT_SECRET_KEY }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fetcher
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: fetcher }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fetcher
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: fetcher }
