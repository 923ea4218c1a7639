apiVersion: apps/v1
kind: Deployment
metadata:
  name: crawler
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: crawler }
  template:
    metadata:
      labels: { app.kubernetes.io/component: crawler }
    spec:
      containers:
        - name: pagequilt
          image: pagequilt
          args: [run, crawler]
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 2560Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: crawler
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: crawler }
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 80 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crawler
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: crawler }
