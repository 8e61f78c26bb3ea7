package dev.heddle.api;

import java.util.List;

/** An application with its attempts, oldest first. */
public record ApplicationDetail(ApplicationView application, List<AttemptView> attempts) {}
