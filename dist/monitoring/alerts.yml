# Prometheus's alert rules. They expect the jobs and the cluster label of prometheus.yml, beside this file.
groups:
  - name: heddle
    rules:
      - alert: HeddleNoActiveManager
        expr: max by (cluster) (up{job="heddle-manager"}) unless max by (cluster) (heddle_active{job="heddle-manager"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.cluster }} has no active manager."
          description: Containers run on, but nothing is granted or submitted. Start the manager; for a pair, check ZooKeeper too.

      - alert: HeddleStoreFailing
        expr: heddle_store_working{job="heddle-manager"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The manager of {{ $labels.cluster }} cannot write its store."
          description: Submissions are refused, and no master starts. The manager's /ready gives the cause.

      - alert: HeddleNoNodes
        expr: heddle_cluster_memory_bytes{job="heddle-manager", kind="capacity"} == 0 and on (cluster) heddle_queue_applications{job="heddle-manager", queue="root", state="waiting"} > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Applications wait in {{ $labels.cluster }}, and it has no node."
          description: See heddle nodes. If the cluster scales itself, see heddle fleet status.

      - alert: HeddleNodesOutOfService
        expr: sum by (cluster) (heddle_nodes{job="heddle-manager", state=~"unhealthy|quarantined|lost"}) > 0.1 * sum by (cluster) (heddle_nodes{job="heddle-manager", state=~"running|draining|unhealthy|quarantined|lost"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes of {{ $labels.cluster }}, over a tenth, are unhealthy, quarantined or lost."
          description: heddle nodes says why for each.

      - alert: HeddleNodesSilent
        expr: heddle_silent_nodes{job="heddle-manager"} > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "The agents of {{ $value }} nodes of {{ $labels.cluster }} have stopped reporting."
          description: heddle nodes names them. Start each agent before its node expires, and it adopts its containers.

      - alert: HeddleQueueFileRefused
        expr: heddle_queue_file_refused{job="heddle-manager"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The manager of {{ $labels.cluster }} has refused its queue file."
          description: The earlier queues stay in force. heddle check, on the manager's machine, gives the line and the cause.

      - alert: HeddleQueueStarved
        expr: heddle_queue_memory_bytes{job="heddle-manager", kind="granted"} < ignoring (kind) 0.5 * heddle_queue_memory_bytes{job="heddle-manager", kind="guarantee"} and ignoring (kind) heddle_queue_memory_bytes{job="heddle-manager", kind="waiting"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Work waits in {{ $labels.queue }} of {{ $labels.cluster }}, which holds under half of its guarantee."
          description: heddle why ID names the limit that binds.

      - alert: HeddleManagerBusy
        expr: rate(heddle_writer_busy_seconds_total{job="heddle-manager"}[5m]) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The scheduling thread of {{ $labels.cluster }} is busy {{ $value | humanizePercentage }} of the time."
          description: Heartbeats are spaced out when it is overloaded. Give the manager faster cores, or split the cluster.

      - alert: HeddleHistoryFailing
        expr: heddle_history_working{job="heddle-manager"} == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The manager of {{ $labels.cluster }} cannot write history."
          description: Records wait on its disk meanwhile. The console's overview gives the cause.

      - alert: HeddleNoticesLost
        expr: increase(heddle_notices_total{job="heddle-manager", outcome="lost"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A webhook of {{ $labels.cluster }} has lost notices."
          description: The console's overview names the hook.

      - alert: HeddleAgentNotRegistered
        expr: heddle_agent_registered{job="heddle-agent"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No manager has accepted the agent at {{ $labels.instance }}."
          description: Its log says what it has tried.

      - alert: HeddleClusterMissingAtRouter
        expr: heddle_member_missing{job="heddle-router"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The router at {{ $labels.instance }} gets no answer from {{ $labels.cluster }}."
          description: Its listings and figures leave that cluster out.
