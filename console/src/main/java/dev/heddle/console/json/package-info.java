/** Heddle's own JSON routes: {@code /api/v1} with its OpenAPI description, and the relay that routers call. */
package dev.heddle.console.json;
