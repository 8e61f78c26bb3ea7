@import dev.heddle.console.pages.Show
@param long millis
<time datetime="${Show.instant(millis)}">${Show.instant(millis)}</time>
