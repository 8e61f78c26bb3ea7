/**
 * What operators see and may do. The view records are also the JSON of {@code /api/v1} and of {@code --json}, so a
 * component's name is public for good. Ids are in YARN's text form, and times count from the Unix epoch.
 */
package dev.heddle.api;
