# Calibrant on one machine, with no API keys and so on loopback only. See docs/kubernetes.md.
name: calibrant

x-service: &service
  build: .
  environment:
    CALIBRANT_KAFKA_BROKERS: kafka:19092
    CALIBRANT_REDIS_URL: redis://redis:6379
    # The proxy takes over the check that a request's Host is loopback.
    CALIBRANT_ALLOW_UNAUTHENTICATED: 'true'
  depends_on:
    kafka: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"
    interval: 5s
    start_period: 60s
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  # A service gives itself 20 s to stop.
  stop_grace_period: 25s

services:
  predictions:
    <<: *service
    command: [serve, predictions]
  outcomes:
    <<: *service
    command: [serve, outcomes]
  calibrator:
    <<: *service
    command: [serve, calibrator]
  selector:
    <<: *service
    command: [serve, selector]

  proxy:
    image: nginx:1.30-alpine
    ports: ['127.0.0.1:8080:8080']
    volumes: ['./deploy/compose/nginx.conf:/etc/nginx/conf.d/default.conf:ro']
    depends_on:
      predictions: { condition: service_healthy }
      outcomes: { condition: service_healthy }
      calibrator: { condition: service_healthy }
      selector: { condition: service_healthy }
    restart: unless-stopped

  demo:
    profiles: [demo]
    build: .
    entrypoint: [node, /app/dist/apps/cli/src/serve/demo-main.js]
    command: ['http://127.0.0.1:8080']
    # There it reaches the proxy by a loopback Host.
    network_mode: service:proxy
    read_only: true
    cap_drop: [ALL]

  kafka:
    image: apache/kafka:4.1.1
    # For producers on this machine that write the inbox topics.
    ports: ['127.0.0.1:9092:9092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ['kafka:/var/lib/kafka/data']
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, 'kafka:19092']
      interval: 15s
      start_period: 60s
    restart: unless-stopped

  redis:
    image: redis:7.4-alpine
    command: [redis-server, --appendonly, 'yes', --maxmemory-policy, noeviction]
    volumes: ['redis:/data']
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.13.4
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/calibrant/files/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    image: grafana/grafana:13.3.1
    ports: ['127.0.0.1:3000:3000']
    environment:
      # Anyone on this machine may look, and nobody can sign in with the default admin password.
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_AUTH_BASIC_ENABLED: 'false'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/calibrant.json
    volumes:
      - ./deploy/compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/calibrant.yml:ro
      - ./deploy/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/calibrant.yml:ro
      - ./deploy/helm/calibrant/files/dashboard.json:/etc/grafana/dashboards/calibrant.json:ro
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  kafka:
  redis:
  prometheus:
