/** Reads a site's configuration folder, and says where and why when something in it is wrong. */
package dev.heddle.yarn.config;
