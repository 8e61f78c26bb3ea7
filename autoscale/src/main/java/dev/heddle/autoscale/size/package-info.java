/** What recurring jobs have used, and what size their containers should be. */
package dev.heddle.autoscale.size;
