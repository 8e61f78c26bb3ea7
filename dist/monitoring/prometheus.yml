# An example. The rules and the dashboard rely on these jobs' names, and on the cluster label.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: heddle-manager
    static_configs:
      - {targets: ["manager1:8088", "manager2:8088"], labels: {cluster: east}}
  - job_name: heddle-agent
    static_configs:
      - {targets: ["worker1:8042", "worker2:8042"], labels: {cluster: east}}
  # No cluster label here: a router's metrics use that name for its members.
  - job_name: heddle-router
    static_configs:
      - {targets: ["router1:8089"]}
