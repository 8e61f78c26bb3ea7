@import dev.heddle.console.pages.Show
@param Comparable<?> state
<span class="state ${Show.tone(state)}">${Show.word(state)}</span>
