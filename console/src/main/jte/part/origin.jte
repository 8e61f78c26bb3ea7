@import dev.heddle.api.ApplicationView
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Show
@param ApplicationView application
<ol class="chain">
  @for(ApplicationView.Cause cause : application.origin())
    <li><small>${Show.word(cause.kind())}</small><a href="${Links.of(cause)}">${cause.name()}</a></li>
  @endfor
</ol>
