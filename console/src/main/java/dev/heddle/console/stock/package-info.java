/**
 * YARN's REST API, under {@code /ws/v1/cluster}, in stock's names and shapes. A field whose value Heddle does not know is left out,
 * never made up; {@code docs/rest.md} lists those.
 */
package dev.heddle.console.stock;
