/** Translates between YARN's generated protobuf records and the core's, within limits, and encodes the values of Heddle's own protocols. Nothing here waits. */
package dev.heddle.yarn.wire;
