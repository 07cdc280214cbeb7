# A Prometheus to try ASAP on, for the guides in docs/guides. It scrapes itself under eight names,
# which stand in for a fleet of servers in two regions.
global:
  scrape_interval: 2s
  evaluation_interval: 10s

rule_files: [rules/*.yaml]

scrape_configs:
  - job_name: fleet
    static_configs:
      - {targets: ['localhost:9090'], labels: {region: eu, instance: eu-1}}
      - {targets: ['localhost:9090'], labels: {region: eu, instance: eu-2}}
      - {targets: ['localhost:9090'], labels: {region: eu, instance: eu-3}}
      - {targets: ['localhost:9090'], labels: {region: eu, instance: eu-4}}
      - {targets: ['localhost:9090'], labels: {region: us, instance: us-1}}
      - {targets: ['localhost:9090'], labels: {region: us, instance: us-2}}
      - {targets: ['localhost:9090'], labels: {region: us, instance: us-3}}
      - {targets: ['localhost:9090'], labels: {region: us, instance: us-4}}
