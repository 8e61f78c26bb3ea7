/** Takes what has ended off the writer and into history, and finds applications wherever they are. */
package dev.heddle.manager.history;
