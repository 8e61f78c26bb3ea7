@import dev.heddle.console.pages.Show
@param double part
@param double whole
<svg class="bar" aria-hidden="true"><rect class="track" width="100%" height="100%"></rect><rect class="busy" width="${Show.percent(part, whole)}" height="100%"></rect></svg>
