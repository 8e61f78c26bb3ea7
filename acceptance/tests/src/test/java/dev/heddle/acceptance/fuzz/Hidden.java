package dev.heddle.acceptance.fuzz;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Reaches parsers that their packages keep to themselves. Classes are named from below {@code dev.heddle}. */
final class Hidden {
    private static final Map<String, Method> METHODS = new HashMap<>();

    private Hidden() {}

    static Class<?> type(String name) {
        return ReflectionSupport.tryToLoadClass("dev.heddle." + name).getOrThrow(IllegalStateException::new);
    }

    /** The target is an object, or the name of a class for a static method. Throws whatever the method does. */
    static Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof String className ? type(className) : target.getClass();
        Method method = METHODS.computeIfAbsent(type.getName() + "." + name, key -> {
            List<Method> found = ReflectionSupport.findMethods(
                    type,
                    each -> each.getName().equals(name) && each.getParameterCount() == arguments.length,
                    HierarchyTraversalMode.TOP_DOWN);
            if (found.size() != 1) {
                throw new AssertionError(found.size() + " methods are named " + key);
            }
            return found.get(0);
        });
        return ReflectionSupport.invokeMethod(method, target instanceof String ? null : target, arguments);
    }

    static Object make(String name, Object... arguments) throws ReflectiveOperationException {
        Constructor<?> constructor = type(name).getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }

    /** Answers each call by the method's name. */
    static Object stub(Class<?> type, Function<String, Object> answer) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> answer.apply(method.getName()));
    }
}
