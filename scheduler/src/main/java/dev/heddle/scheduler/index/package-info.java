/**
 * The structures that make a grant cost O(log n). Every container size in play has a small number, and every ordered
 * set knows which of those numbers occur below each of its entries. So "the first in share order that wants a size
 * which fits somewhere" is one walk down a tree, and those whose sizes fit nowhere are parked without being touched.
 */
package dev.heddle.scheduler.index;
