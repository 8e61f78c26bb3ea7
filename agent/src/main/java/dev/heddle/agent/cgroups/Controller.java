package dev.heddle.agent.cgroups;

/** What a cgroup can limit or count, with the name that each version gives it. */
public enum Controller {
    CPU("cpu", "cpu"),
    /** Version 2 counts processor time in every cgroup. */
    CPU_TIME("cpuacct", ""),
    MEMORY("memory", "memory"),
    PROCESSES("pids", "pids"),
    DISK("blkio", "io"),
    CPUSET("cpuset", "cpuset"),
    NETWORK_CLASS("net_cls", "net_cls");

    final String inVersionOne;
    final String inVersionTwo;

    Controller(String inVersionOne, String inVersionTwo) {
        this.inVersionOne = inVersionOne;
        this.inVersionTwo = inVersionTwo;
    }
}
