/** The three tokens that the manager signs, and the rolling keys behind them. */
package dev.heddle.yarn.token;
