package dev.heddle.yarn.logs;

/** Takes the bytes of logs. Each file's come once and in order, but files may alternate. */
public interface LogSink {
    void accept(LogFile file, byte[] bytes);
}
