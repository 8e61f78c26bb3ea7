/** The router's web port: the one console, {@code /api/v1} and YARN's REST API, over all members. */
package dev.heddle.router.web;
