/** Heddle's own routes, under {@code /api/v1}, and their OpenAPI description. */
package dev.heddle.console.json;
