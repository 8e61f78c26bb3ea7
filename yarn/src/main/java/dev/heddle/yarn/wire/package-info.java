/** Translates between YARN's generated protobuf records and the core's. Nothing here holds state or waits. */
package dev.heddle.yarn.wire;
