# No service scales to zero: each also has work that no message announces.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: rabbitmq
spec:
  secretTargetRef:
    # The management API also counts the messages that wait inside a replica; AMQP does not.
    - { parameter: host, name: pagequilt-keda, key: RABBITMQ_MANAGEMENT_URL }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fetcher
spec:
  scaleTargetRef: { name: fetcher }
  minReplicaCount: 2
  maxReplicaCount: 10
  triggers:
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.fetcher.refresh.http, mode: QueueLength, value: "200" }
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.fetcher.crawl.http, mode: QueueLength, value: "20" }
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.fetcher.assets, mode: QueueLength, value: "200" }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: renderer
spec:
  scaleTargetRef: { name: renderer }
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.fetcher.refresh.render, mode: QueueLength, value: "20" }
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.fetcher.crawl.render, mode: QueueLength, value: "4" }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: segmenter
spec:
  scaleTargetRef: { name: segmenter }
  minReplicaCount: 2
  maxReplicaCount: 20
  triggers:
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.segmenter.readings, mode: QueueLength, value: "100" }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: trainer
spec:
  scaleTargetRef: { name: trainer }
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: rabbitmq
      authenticationRef: { name: rabbitmq }
      metadata: { queueName: pagequilt.trainer.samples, mode: QueueLength, value: "500" }
