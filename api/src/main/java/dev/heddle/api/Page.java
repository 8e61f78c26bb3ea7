package dev.heddle.api;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Part of a list.
 *
 * @param next where the following page starts; null on the last
 * @param missing why the list may lack some items, as when history cannot be read or a cluster is silent; null if it is whole
 */
public record Page<T>(
        List<T> items, @Nullable String next, @Nullable String missing) {
    public <R> Page<R> map(Function<T, R> view) {
        return new Page<>(items.stream().map(view).toList(), next, missing);
    }

    public Page<T> lacking(@Nullable String cause) {
        return new Page<>(items, next, cause);
    }

    /** Cuts a page from the items that follow the request's cursor, reading only one more than it holds. */
    public static <T> Page<T> of(Stream<T> afterCursor, PageRequest request, Function<T, String> cursor) {
        List<T> items = afterCursor.limit(request.limit() + 1L).toList();
        if (items.size() <= request.limit()) {
            return new Page<>(items, null, null);
        }
        return new Page<>(items.subList(0, request.limit()), cursor.apply(items.get(request.limit() - 1)), null);
    }

    /** The items of a whole list, or its first {@code most}. */
    public static <T> List<T> collect(Function<PageRequest, Page<T>> list, long most) {
        List<T> items = new ArrayList<>();
        String after = null;
        do {
            Page<T> page =
                    list.apply(new PageRequest(after, (int) Math.min(most - items.size(), PageRequest.MAX_LIMIT)));
            items.addAll(page.items());
            after = page.next();
        } while (after != null && items.size() < most);
        return items;
    }

    public static <T> List<T> collect(Function<PageRequest, Page<T>> list) {
        return collect(list, Long.MAX_VALUE);
    }
}
