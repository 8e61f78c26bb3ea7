/** What operators see and do: YARN's admin protocol, and the operations behind the console. Both outlast a tenure, and reach the present one through {@link dev.heddle.manager.operators.Active}. */
package dev.heddle.manager.operators;
