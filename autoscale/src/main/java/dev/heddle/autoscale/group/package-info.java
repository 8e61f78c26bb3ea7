/** How many machines a group needs, and which of them should go. A policy gives a {@link dev.heddle.autoscale.group.Goal}, and {@link dev.heddle.autoscale.group.Steps} lead there. */
package dev.heddle.autoscale.group;
