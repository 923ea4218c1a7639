apiVersion: apps/v1
kind: Deployment
metadata:
  name: segmenter
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: segmenter }
  template:
    metadata:
      labels: { app.kubernetes.io/component: segmenter }
    spec:
      containers:
        - name: pagequilt
          image: pagequilt
          args: [run, segmenter]
          resources:
            requests: { cpu: 500m, memory: 384Mi }
            limits: { memory: 4608Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: segmenter
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: segmenter }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: segmenter
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: segmenter }
