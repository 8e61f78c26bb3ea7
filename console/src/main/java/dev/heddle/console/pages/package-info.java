/**
 * The pages for people. Each is rendered whole on the server from its address alone, by templates that escape whatever they print.
 * Scripts add only what moves: charts, the heat map, refreshing, logs and the terminal.
 */
package dev.heddle.console.pages;
