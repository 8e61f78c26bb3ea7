/** The cluster's totals: now, over the last day, and counted since this manager took office. */
package dev.heddle.manager.vitals;
