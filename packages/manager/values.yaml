# The lowest layer. Every key under core-site, hdfs-site, yarn-site or capacity-scheduler goes into that file.
jvm:
  options: ""
yarn-site:
  heddle.data.dir: ${env.HEDDLE_HOST_DATA}/state
  yarn.resourcemanager.hostname: ${env.HEDDLE_HOST_ADDRESS}
capacity-scheduler:
  yarn.scheduler.capacity.root:
    queues: default
    default.capacity: 100
fleet:
  health: '"$HEDDLE_HOME/bin/heddle-service" manager health'
