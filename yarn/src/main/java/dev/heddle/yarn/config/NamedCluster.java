package dev.heddle.yarn.config;

import java.nio.file.Path;

/**
 * One of a site's clusters.
 *
 * @param conf the folder of the files by which clients reach it
 * @param dataCentre empty if the site names none
 * @param draining whether it is to be given no new work
 */
public record NamedCluster(String name, Path conf, String dataCentre, boolean draining) {
    /** Reads its folder afresh. */
    public Settings settings() {
        return Settings.load(conf);
    }
}
