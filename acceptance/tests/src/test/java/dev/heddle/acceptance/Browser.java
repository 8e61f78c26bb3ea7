package dev.heddle.acceptance;

import static dev.heddle.acceptance.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The machine's own Chromium, headless. Pages refresh themselves, so each step is tried until it works. */
final class Browser implements AutoCloseable {
    final ChromeDriver driver;

    Browser(Path profile) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium").toFile())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--window-size=1360,1000",
                        "--user-data-dir=" + profile,
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver").toFile())
                        .build(),
                options);
    }

    private static Path program(String name) {
        Path found = Stream.of(System.getenv("PATH").split(":"))
                .map(bin -> Path.of(bin, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElse(null);
        assumeTrue(found != null, name + " is not on the PATH");
        return found;
    }

    void awaitText(String selector, String... parts) {
        until(() -> assertThat(find(selector).getText()).contains(parts));
    }

    /** A link or a button, by its words. */
    void click(String words) {
        until(() -> driver.findElement(By.xpath(
                        "(//main//a | //main//button | //header//a)[normalize-space() = '%s']".formatted(words)))
                .click());
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    void until(Runnable step) {
        eventually().ignoreExceptionsInstanceOf(WebDriverException.class).untilAsserted(step::run);
    }

    /** Since the last call: scripts that failed, files that are missing, and whatever the content security policy stopped. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Into the build folder, for people to look at. */
    void photograph(String name) throws IOException {
        Files.write(
                Files.createDirectories(Checkout.ROOT.resolve("acceptance/tests/target/screenshots"))
                        .resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
