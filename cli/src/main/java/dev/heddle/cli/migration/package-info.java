/** What a site needs to move between stock YARN and Heddle: a survey of its settings, and its labels in a file. */
package dev.heddle.cli.migration;
