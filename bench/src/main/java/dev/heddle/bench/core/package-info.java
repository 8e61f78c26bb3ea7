/** Benchmarks of the core alone, driven through its commands under virtual time. */
package dev.heddle.bench.core;
