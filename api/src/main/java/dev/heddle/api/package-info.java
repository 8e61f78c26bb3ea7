/**
 * What operators see and may do, the gate that admits them, and the client that asks over HTTP. The records that
 * {@link dev.heddle.api.Operations} returns are also the JSON of {@code /api/v1} and of {@code --json}, so a
 * component's name is public for good. Ids are in YARN's text form, and times count from the Unix epoch.
 */
package dev.heddle.api;
