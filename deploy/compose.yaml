# The five services on RabbitMQ and MongoDB, on one machine. See docs/operating.md.
name: pagequilt

x-settings: &settings
  PAGEQUILT_AMQP_URL: amqp://pagequilt:${SERVER_PASSWORD:?set it in deploy/.env}@rabbitmq/
  PAGEQUILT_MONGO_URL: mongodb://pagequilt:${SERVER_PASSWORD:?set it in deploy/.env}@mongodb/pagequilt?authSource=admin
  PAGEQUILT_PROBE_PORT: "9100"

# Only for the services that store or send secrets.
x-key: &key
  PAGEQUILT_SECRET_KEY: ${SECRET_KEY:?set it in deploy/.env}

x-service: &service
  build: { context: .., target: plain }
  environment: *settings
  # Any other PAGEQUILT_* setting goes here.
  env_file: [{ path: pagequilt.env, required: false }]
  depends_on: [mongodb, rabbitmq]
  restart: unless-stopped
  stop_grace_period: 35s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import http.client as h; c = h.HTTPConnection("127.0.0.1", 9100); c.request("GET", "/readyz"); exit(c.getresponse().status != 200)
    interval: 15s
    start_period: 60s

services:
  composer:
    <<: *service
    command: [run, composer]
    environment:
      <<: [*settings, *key]
    ports: ["127.0.0.1:8080:8080"]

  fetcher:
    <<: *service
    command: [run, fetcher]
    environment:
      <<: [*settings, *key]
      PAGEQUILT_LANES: http

  renderer:
    <<: *service
    build: { context: .., target: browser }
    command: [run, fetcher]
    shm_size: 512m
    environment:
      <<: [*settings, *key]
      PAGEQUILT_LANES: render

  segmenter:
    <<: *service
    command: [run, segmenter]

  trainer:
    <<: *service
    command: [run, trainer]

  crawler:
    <<: *service
    command: [run, crawler]

  mongodb:
    image: mongo:7.0
    restart: unless-stopped
    environment:
      MONGO_INITDB_ROOT_USERNAME: pagequilt
      MONGO_INITDB_ROOT_PASSWORD: ${SERVER_PASSWORD:?set it in deploy/.env}
    volumes: ["mongodb:/data/db"]

  rabbitmq:
    image: rabbitmq:4.2
    # RabbitMQ files its data under its host name.
    hostname: rabbitmq
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: pagequilt
      RABBITMQ_DEFAULT_PASS: ${SERVER_PASSWORD:?set it in deploy/.env}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]

volumes:
  mongodb:
  rabbitmq:
