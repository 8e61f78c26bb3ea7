package dev.heddle.agent;

/** Maps some megabytes, touches some of them, says so, and waits for some seconds. */
public final class Hog {
    private Hog() {}

    static String command(int mappedMb, int touchedMb, int seconds) {
        return "%s/bin/java -Xint -XX:+UseSerialGC -Xms%dm -Xmx%<dm -Xmn8m -cp '%s' %s %d %d"
                .formatted(
                        System.getProperty("java.home"),
                        mappedMb + 32,
                        Hog.class
                                .getProtectionDomain()
                                .getCodeSource()
                                .getLocation()
                                .getPath(),
                        Hog.class.getName(),
                        touchedMb,
                        seconds);
    }

    public static void main(String[] arguments) throws InterruptedException {
        byte[] touched = new byte[Integer.parseInt(arguments[0]) << 20];
        for (int i = 0; i < touched.length; i += 4096) {
            touched[i] = 1;
        }
        System.out.println("touched");
        Thread.sleep(1000L * Integer.parseInt(arguments[1]));
        System.out.println(touched.length);
    }
}
