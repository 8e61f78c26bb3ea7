@import gg.jte.Content
@param String id
@param boolean on = true
@param Content body
<%-- It fetches its page again, and takes its own part from that, and the clusters that are left out. --%>
@if(on)
  <div id="${id}" class="live" hx-get="?" hx-trigger="every 3s" hx-select="#${id}" hx-select-oob="#gaps" hx-swap="outerHTML" hx-disinherit="*">${body}</div>
@else
  <div id="${id}">${body}</div>
@endif
