/** Heddle's own protocol on the tracker port: agents report what containers use, and hear what they are charged. */
package dev.heddle.yarn.usage;
