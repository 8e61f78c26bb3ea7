# The lowest layer. Every key under core-site, hdfs-site, yarn-site or mapred-site goes into that file.
# Set at least yarn-site.yarn.resourcemanager.hostname in a layer of your own.
jvm:
  options: ""
yarn-site:
  heddle.data.dir: ${env.HEDDLE_HOST_DATA}/state
  yarn.nodemanager:
    # The fleet finds a machine's node by this name.
    hostname: ${env.HEDDLE_HOST_ADDRESS}
    address: ${env.HEDDLE_HOST_ADDRESS}:8041
    local-dirs: ${env.HEDDLE_HOST_DATA}/local
    log-dirs: ${env.HEDDLE_HOST_DATA}/logs
    aux-services: mapreduce_shuffle
    aux-services.mapreduce_shuffle.class: org.apache.hadoop.mapred.ShuffleHandler
    # An upgrade restarts the agent, and its containers run on.
    recovery.supervised: true
fleet:
  drain:
    by: manager
  health: '"$HEDDLE_HOME/bin/heddle-service" agent health'
