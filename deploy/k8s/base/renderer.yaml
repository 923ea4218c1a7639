apiVersion: apps/v1
kind: Deployment
metadata:
  name: renderer
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: renderer }
  template:
    metadata:
      labels: { app.kubernetes.io/component: renderer }
    spec:
      containers:
        - name: pagequilt
          image: pagequilt-browser
          args: [run, fetcher]
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          env:
            - { name: PAGEQUILT_LANES, value: render }
            - name: PAGEQUILT_SECRET_KEY
              valueFrom:
                secretKeyRef: { name: pagequilt-key, key: PAGEQUILT_SECRET_KEY }
          volumeMounts:
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 512Mi }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: renderer
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: renderer }
  minReplicas: 1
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
  name: renderer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: renderer }
